"""What figures are drawn with: colours, style and layout."""
