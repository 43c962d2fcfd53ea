"""MetaPhlAn 2, 3 and 4."""

from smhd_adapters.reading.files import TextAdapter


class Metaphlan(TextAdapter):
    """The table that merge_metaphlan_tables.py writes, read at species rank."""

    description = "a MetaPhlAn table"
    format = "metaphlan"
