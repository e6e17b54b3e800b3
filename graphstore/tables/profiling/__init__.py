"""Learns a store's types, keys, joins and traps by SQL, and describes them."""
