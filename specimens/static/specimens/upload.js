// Refuses what is too large before it is sent. A server that hangs up on an upload cannot say why.
for (const input of document.querySelectorAll("[data-max-bytes]")) {
  input.addEventListener("input", () => {
    const size = (input.files ? input.files[0] : new Blob([input.value]))?.size ?? 0;
    input.setCustomValidity(size > Number(input.dataset.maxBytes) ? input.dataset.refusal : "");
    input.reportValidity();
  });
}
