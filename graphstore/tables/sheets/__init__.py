"""Turns sheets of written cells into typed tables, without their titles, notes and totals."""
