"""The public functions. Each checks its keywords and joins the stages."""
