"""Saved reports: as baselines, and as the shards of one run."""
