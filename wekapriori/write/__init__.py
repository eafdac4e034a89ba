"""Results as text. Every writer yields pieces, so that nothing large is held whole."""
