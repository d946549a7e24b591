"""The difference between two versions as a document: one HTML file, or Word with tracked changes. Pure."""
