"""The JavaScript that captures a look."""

from pagewatch.fetch.browser.page_scripts import script

LOOK = script("look")
PIXELS = script("pixels")
STIRRING = script("stirring")
ASK = "(owner, name, ...given) => window[Symbol.for(owner)][name](...given)"
CALL = "function () { return this(); }"
HIDE = """
function () {
  this.style?.setProperty("transition", "none", "important");
  this.style?.setProperty("opacity", "0", "important");
  if (this.matches("dialog:modal")) this.close();  // Its backdrop would stay.
}
"""
