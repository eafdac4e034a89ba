"""All that is Weka's own. Start at `descent`, whose loop runs one `cycle` after another."""
