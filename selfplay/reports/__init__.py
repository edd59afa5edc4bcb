"""Plots, HTML reports and exports."""
