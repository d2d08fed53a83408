// Jupyter's player: the live player, with the kernel as its source of frames.

const GONE = "This widget has lost its kernel. Choose Run ▸ Run All Cells to bring it back.";
const UNANSWERED =
  "The kernel did not answer. Move a control to ask again, or choose Run ▸ Run All Cells.";
const BUSY =
  "Waiting for the kernel, which is busy. If it is stuck, choose Kernel ▸ Restart Kernel and Run All Cells.";
const PATIENCE_MS = 2000; // before the reader is told of a wait
const ATTEMPTS = 3; // an interrupt can cost one request, but not the next
const LATE_REPLY_MS = 300; // a front end may deliver the kernel's status ahead of its reply
const REPORT_MS = 40; // Python hears of a move after its frame is painted

// One request. It ends with its reply, with the kernel's death, or with null if it was dropped.
function askOnce(channel, frames, isWaiting) {
  const request = Math.random().toString(36);
  let onReply, onDeath;
  return new Promise((resolve, reject) => {
    onReply = (reply, [view]) => {
      if (reply.request !== request) return;
      const coordinates = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
      resolve({ tables: reply.tables, coordinates });
    };
    onDeath = () => channel.comm_live === false && reject(new Error(GONE));
    const status = ({ content }) => {
      if (content.execution_state === "idle") setTimeout(resolve, LATE_REPLY_MS, null);
      // Jupyter's server holds a small message until its last is acknowledged (Nagle's algorithm),
      // which takes 40 ms unless the browser has something to send.
      if (isWaiting()) channel.send({});
    };
    channel.on("msg:custom", onReply);
    channel.on("comm_live_update", onDeath);
    try {
      if (channel.comm_live === false) onDeath();
      else channel.send({ request, frames }, { iopub: { status } });
    } catch {
      reject(new Error(GONE));
    }
  }).finally(() => {
    channel.off("msg:custom", onReply);
    channel.off("comm_live_update", onDeath);
  });
}

async function render({ model, el }) {
  const key = model.get("_channel").replace("IPY_MODEL_", "");
  const channel = await model.widget_manager.get_model(key);
  let view, reporting, following = true;
  const isWaiting = () => view.root.matches(".priorlab-waiting");

  async function ask(frames) {
    const patience = setInterval(() => {
      if (isWaiting()) view.say(BUSY);
    }, PATIENCE_MS);
    try {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const reply = await askOnce(channel, frames, isWaiting);
        if (reply) return reply;
      }
      throw new Error(UNANSWERED);
    } finally {
      clearInterval(patience);
    }
  }

  let latest;
  function report(number) {
    latest = number;
    if (following) return;
    reporting ||= setTimeout(() => {
      reporting = 0;
      channel.set("frame", latest);
      if (channel.comm_live !== false) channel.save_changes();
    }, REPORT_MS);
  }

  // The change may come from Python, or from another view of the same widget.
  function follow() {
    following = true;
    if (channel.hasChanged("opening")) view.reopen(channel.get("opening"));
    if (channel.get("frame") !== latest && !reporting) view.goTo(channel.get("frame"));
    following = false;
  }

  function mourn() {
    if (channel.comm_live === false) view.say(GONE);
  }

  view = live(el, channel.get("opening"), ask, report);
  view.goTo(channel.get("frame"));
  following = false;
  // The still that stands in for this widget in a saved notebook: see saved_view.py.
  const style = el.appendChild(document.createElement("style"));
  const saved = `.priorlab-saved-${key}`;
  style.textContent = `${saved}, .jp-OutputArea-child:has(> * > ${saved}) { display: none !important; }`;
  // JupyterLab would take the arrow keys for moving between cells. It keeps Shift+Enter and the like.
  view.root.addEventListener("keydown", (event) => {
    const modified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (!modified && event.key !== "Escape") event.stopPropagation();
  });
  channel.on("change", follow);
  channel.on("comm_live_update", mourn);
  return () => {
    channel.off("change", follow);
    channel.off("comm_live_update", mourn);
    clearTimeout(reporting);
    view.close();
  };
}

export default { render };
