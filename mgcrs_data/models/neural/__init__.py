"""What every neural model shares: settings, backbones, hardware and the trainer."""
