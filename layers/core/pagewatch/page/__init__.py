"""An HTML page: one walk gives its model, from which its markdown is written."""
