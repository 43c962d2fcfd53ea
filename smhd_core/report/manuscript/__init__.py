"""A manuscript and a workbook of supplementary tables, from the same blocks as the pages."""
