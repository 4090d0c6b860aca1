"""The catalogue of properties."""

from besovcheck_properties.catalogue import catalogue as catalogue
