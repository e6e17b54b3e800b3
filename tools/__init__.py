"""Instruments: documents, quantities, dates, parse trees and models."""
