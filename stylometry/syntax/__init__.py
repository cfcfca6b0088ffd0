"""The parse of a batch as flat arrays, and the parsers that make one."""
