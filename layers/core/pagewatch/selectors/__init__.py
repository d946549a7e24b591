"""Find the parts of a document that a selector names, whether it is CSS, XPath or JSONPath."""
