"""One module a format. A document format has `read_text`; a format that holds many records has `read_rows`."""
