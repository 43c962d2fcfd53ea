"""Kraken and Bracken."""

from smhd_adapters.reading.files import TextAdapter


class Kraken(TextAdapter):
    """Reports combined by KrakenTools or Bracken, in Kraken's own style or in MetaPhlAn's."""

    description = "a Kraken or Bracken table"
    format = "kraken"
