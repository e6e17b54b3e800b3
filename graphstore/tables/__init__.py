"""Tables from files and databases, with their keys, joins and units."""
