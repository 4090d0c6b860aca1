"""The properties, by family. Every `Property` in a module here joins the catalogue."""
