"""JSON and JSON Lines of any size and layout, with the place of every value."""
