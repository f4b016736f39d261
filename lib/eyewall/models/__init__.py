"""Forecast models."""
