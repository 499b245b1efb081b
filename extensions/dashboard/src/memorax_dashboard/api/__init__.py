"""The JSON views behind the pages. No answer holds more than a page of rows."""
