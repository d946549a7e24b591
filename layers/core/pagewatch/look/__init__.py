"""How a page looks, part by part, and how two looks differ. Pure. Only a job with `visual` imports it."""
