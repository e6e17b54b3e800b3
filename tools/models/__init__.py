"""Pretrained models: fetched once, checked, and run on the CPU."""
