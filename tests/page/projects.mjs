// The projects that pages are made from, each as its files' contents by path.

/** @typedef {Record<string, string>} Files */

export const MARKUP = `</script><script>document.title = "ran"</script><img src=x onerror=alert(1)> <!-- /*JS*/ /*DATA*/`;
export const ODD_PATH = "javascript:a b#c?.py";

const tagged = (/** @type {string} */ spec, /** @type {string} */ id, /** @type {string} */ name, body = "return 1") =>
  `@traces(spec="${spec}", reqs=["${id}"])\ndef ${name}():\n    ${body}\n\n\n`;

const bullets = (/** @type {string[]} */ titles) =>
  titles.map((title, index) => `- **FR-${String(index + 1).padStart(3, "0")}**: ${title}\n`).join("");

/** Two specs that share IDs: 6 requirements, 3 traced, 3 tested, 2 both. @type {Files} */
export const shop = {
  "specs/001-cart/spec.md": bullets(["Items can be added", "Totals include tax", "Coupons expire", "Carts are saved"]),
  "specs/002-login/spec.md": bullets(["Passwords are checked", "Sessions time out"]),
  "src/cart/items.py": tagged("001-cart", "FR-001", "add_item") + tagged("001-cart", "FR-002", "total"),
  "src/cart/export.py": "def export(cart):\n    names = list(cart)\n    names.sort()\n    return names\n",
  "src/login/check.py":
    tagged("002-login", "FR-001", "verify", "raise LockedOutError()") + "class LockedOutError(Exception):\n    pass\n",
  "tests/test_shop.py":
    tagged("001-cart", "FR-001", "test_add") + tagged("001-cart", "FR-002", "test_total") + tagged("001-cart", "FR-003", "test_coupon"),
  "junit.xml": `<testsuites><testsuite name="pytest">
    <testcase classname="tests.test_shop" name="test_add"/>
    <testcase classname="tests.test_shop" name="test_total"><failure message="no"/></testcase>
    <testcase classname="tests.test_shop" name="test_coupon"><skipped/></testcase>
  </testsuite></testsuites>`,
};

/** The prefix of one group begins the other's IDs too. @type {Files} */
export const nested = {
  "specs/api/spec.md": "- **FR-001**: One\n- **FR-002**: Two\n- **FR-020-001**: Three\n",
  "api.py": "",
};

/** Markup in a title, and a path that looks like a URL. @type {Files} */
export const odd = {
  "specs/odd/spec.md": bullets([`\`${MARKUP}\``]),
  [ODD_PATH]: tagged("odd", "FR-001", "run"),
};

/** Specs of 500 requirements, the first of which has 300 symbols. @param {number} count @returns {Files} */
export function large(count) {
  const specs = Array.from({ length: count / 500 }, (_, spec) => [
    `specs/part-${spec}/spec.md`,
    bullets(Array.from({ length: 500 }, (_, index) => `The system handles case n${spec * 500 + index}x`)),
  ]);
  const code = Array.from({ length: 300 }, (_, index) => tagged("part-0", "FR-001", `handle_${index}`));
  return { ...Object.fromEntries(specs), "src/cases.py": code.join("") };
}
