"""The oral microbiome of the US National Health and Nutrition Examination Survey, 2009–2012."""

from smhd_adapters.nhanes.adapter import Nhanes

__all__ = ["Nhanes"]
