"""Games, policies and logs as CSV, TSV or XLSX files, or as DataFrames."""
