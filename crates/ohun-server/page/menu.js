// The menu of a word's spellings.

/** @typedef {{spelling?: string, label: string, choose: () => void}} Item */

const MARGIN = 8;

/**
 * Shows `items` under `word`. Arrows move among them, and a digit chooses one.
 * @param {HTMLElement} menu
 * @param {HTMLElement} word
 * @param {Item[]} items
 */
export function offer(menu, word, items) {
  const close = () => {
    menu.hidePopover();
    word.focus();
  };
  const buttons = items.map(({ spelling, label, choose }) => {
    const button = document.createElement("button");
    button.role = "menuitem";
    if (spelling) button.appendChild(document.createElement("bdi")).textContent = spelling;
    button.appendChild(document.createElement("small")).textContent = label;
    button.onclick = () => {
      close();
      choose();
    };
    return button;
  });
  menu.onkeydown = (event) => {
    const at = buttons.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
    if (event.key === "ArrowDown") buttons[(at + 1) % buttons.length].focus();
    else if (event.key === "ArrowUp") buttons.at(at - 1)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else if (/^[1-9]$/.test(event.key)) buttons[Number(event.key) - 1]?.click();
    else return;
    event.preventDefault();
  };

  menu.replaceChildren(...buttons);
  menu.showPopover();
  const { left, top, bottom } = word.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsBelow = bottom + height + 2 * MARGIN <= innerHeight;
  menu.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - width - MARGIN))}px`;
  menu.style.top = `${fitsBelow ? bottom + MARGIN : Math.max(MARGIN, top - height - MARGIN)}px`;
  buttons[0].focus();
}
