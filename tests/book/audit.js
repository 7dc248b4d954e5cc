// Run axe, and return its serious findings and the looks whose contrast it passed.
//
// Contrast is by far axe's slowest rule, and a chapter has thousands of words in a few dozen looks.
// So it judges one element of each look, and skips the looks that have passed on another page.
// A look is the text's colour, size and weight, and each layer that is painted behind it.
async passed => {
  const hash = (text, start) =>
    [...text].reduce((sum, letter) => (sum * 131 + letter.codePointAt(0)) % (2 ** 45 - 55), start);

  const layers = new Map([[null, 0]]), looks = new Map(), wordiest = new Map();
  for (const element of document.querySelectorAll("*")) {
    element.removeAttribute("data-judge");
    const style = getComputedStyle(element), behind = layers.get(element.parentElement);
    const paint = `${style.backgroundColor} ${style.backgroundImage} ${style.opacity}`;
    const isClear = paint === "rgba(0, 0, 0, 0) none 1";
    layers.set(element, isClear ? behind : hash(`${paint} ${element.classList}`, behind));
    const look = hash(`${style.color} ${style.fontSize} ${style.fontWeight}`, layers.get(element));
    looks.set(element, look);
    const texts = [...element.childNodes].filter(node => node instanceof Text);
    const { length } = texts.map(text => text.data.trim()).join("");
    const shown = element.checkVisibility({ visibilityProperty: true });
    if (shown && length > (wordiest.get(look)?.length ?? 0)) wordiest.set(look, { element, length });
  }
  passed.forEach(look => wordiest.delete(look));
  wordiest.forEach(({ element }) => element.setAttribute("data-judge", ""));

  // "region" is the next slowest rule, and what it finds is never serious.
  const contrast = { id: "color-contrast", selector: "[data-judge]" };
  axe.configure({ rules: [contrast, { id: "region", enabled: false }] });
  // Preloading makes axe itself ask for imported stylesheets, at the wrong address.
  const options = { resultTypes: ["violations", "incomplete"], elementRef: true, preload: false };
  const { violations, incomplete } = await axe.run(options);
  for (const rule of [...violations, ...incomplete].filter(rule => rule.id === "color-contrast")) {
    rule.nodes.forEach(node => wordiest.delete(looks.get(node.element)));
  }
  return {
    passed: [...wordiest.keys()],
    serious: violations
      .filter(rule => ["serious", "critical"].includes(rule.impact))
      .flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map(node => [id, node.html.slice(0, 150), node.failureSummary])),
  };
}
