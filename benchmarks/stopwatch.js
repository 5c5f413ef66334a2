// Times a change in the page, from its message until the frame that shows it is drawn and laid out.
let [started, drawing, finish] = [];

window.nextShown = () => {
  window.shown = new Promise((resolve) => {
    finish = resolve;
  });
};

window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => {
      if (data.startsWith('{"type":"change"')) [started, drawing] = [performance.now()];
    });
  }
};

const { clear } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.clear = function (mask) {
  drawing = this;
  clear.call(this, mask);
};

const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) =>
  request((time) => {
    callback(time);
    if (!(started && drawing)) return;
    const from = started;
    started = undefined;
    // Reading a pixel waits for all the drawing before it.
    drawing.readPixels(0, 0, 1, 1, drawing.RGBA, drawing.UNSIGNED_BYTE, new Uint8Array(4));
    setTimeout(() => finish((performance.now() - from) / 1000));
  });
