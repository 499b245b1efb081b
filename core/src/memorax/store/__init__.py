"""The record of all memories, in LanceDB."""
