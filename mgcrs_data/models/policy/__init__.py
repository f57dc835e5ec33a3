"""The bot's next act."""
