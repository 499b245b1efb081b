"""What the pages ask for. No answer holds more than a page of rows."""
