"""Text: `chunks` of lines are split in their `dialect` into `fields`, and those become `rows`."""
