"""What the workflow's rules do: the library applied to a study's files."""
