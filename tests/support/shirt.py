"""An invented product page."""

import json


def shirt(small, large, currency="USD"):
    """A product in two sizes, each with its price."""

    def variant(size, price):
        offer = {"@type": "Offer", "price": price, "priceCurrency": currency, "availability": "InStock"}
        return {"@type": "Product", "name": f"Linen shirt {size}", "size": size, "sku": size[0], "offers": offer}

    variants = [variant("Small", small), variant("Large", large)]
    data = {"@context": "https://schema.org", "@type": "ProductGroup", "name": "Linen shirt", "hasVariant": variants}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return f"<title>Linen shirt</title>{script}<main><h1>Linen shirt</h1><p>Woven from flax, and cut loose.</p></main>"
