"""Spreadsheets: new workbooks and CSV files, and edits to existing workbooks."""
