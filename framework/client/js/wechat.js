/**
 * Returns the platform of a WeChat minigame. Its utf8 also serves a game's generated codecs.
 * @param {Pick<WechatMinigame.Wx, "connectSocket" | "encode" | "decode">} wx
 * @param {Pick<WechatMinigame.ConnectSocketOption, "header">} [options] For the handshake
 * @returns {Required<import("./platform.js").Platform>}
 */
export function wechatPlatform(wx, options = {}) {
  return {
    utf8: {
      encode: (data) => (data === "" ? new Uint8Array() : new Uint8Array(wx.encode({ data, format: "utf-8" }))),
      // The copy has a buffer with nothing else in it.
      decode: (bytes) => (bytes.length === 0 ? "" : wx.decode({ data: new Uint8Array(bytes).buffer, format: "utf-8" })),
    },
    connect(url, events) {
      /** @param {{errMsg: string}} failure */
      const fail = ({ errMsg }) => events.close(errMsg);
      const task = wx.connectSocket({ tcpNoDelay: true, ...options, url, fail });
      let closed = false;
      const close = () => {
        closed = true;
        task.close({ fail: () => {} }); // it fails for a socket that is not open
      };
      // A minigame may have only a few sockets, so one that opens after it was given up must not stay.
      task.onOpen(() => (closed ? close() : events.open()));
      task.onMessage(({ data }) => events.message(data));
      task.onError(fail);
      task.onClose(({ code }) => events.close(`the WebSocket was closed, with code ${code}`));
      return { send: (message) => task.send({ data: message.buffer, fail }), close };
    },
  };
}
