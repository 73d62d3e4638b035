// The dialog that adds, changes and removes a field.

import { byId } from "./elements.js";
import { post } from "./requests.js";

const dialog = byId("dialog");
const form = dialog.firstElementChild;

// Resolves to the field's name once it is saved. Without `field`, it is a new one.
export function editField(field, types) {
  byId("title").textContent = field ? "Change the field" : "Add a field";
  byId("type").replaceChildren(...types.map((type) => new Option(type)));
  byId("name").value = field?.name ?? "";
  byId("ask").value = field?.ask.join("\n") ?? "";
  byId("type").value = field?.type ?? "text";
  byId("many").checked = field?.many;
  byId("refusal").textContent = "";
  byId("remove").hidden = !field;
  dialog.showModal();
  return new Promise((done) => {
    async function send(changed) {
      try {
        await post("field", { seen: field, changed });
        dialog.close();
        done(changed?.name);
      } catch (error) {
        byId("refusal").textContent = error.message;
      }
    }
    byId("remove").onclick = () => send(null);
    form.onsubmit = (event) => {
      event.preventDefault();
      const ask = byId("ask").value.split("\n").map((line) => line.trim()).filter(Boolean);
      const [name, type] = [byId("name").value.trim(), byId("type").value];
      send({ name, ask, type, many: byId("many").checked });
    };
  });
}

byId("cancel").addEventListener("click", () => dialog.close());
byId("ask").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  form.requestSubmit();
});
