"""Following a claim from one document to another: rulings, drift, origins and local notes."""
