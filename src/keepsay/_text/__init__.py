"""Pure functions over text: words, passages, dates, secret patterns and token estimates."""
