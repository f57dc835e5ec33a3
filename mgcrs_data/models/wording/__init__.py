"""From an act to a reply: its entities and facts as slots, the nearest training replies, and consensus."""
