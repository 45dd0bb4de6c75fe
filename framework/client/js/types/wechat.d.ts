/**
 * Returns the platform of a WeChat minigame. Its utf8 also serves a game's generated codecs.
 * @param {Pick<WechatMinigame.Wx, "connectSocket" | "encode" | "decode">} wx
 * @param {Pick<WechatMinigame.ConnectSocketOption, "header">} [options] For the handshake
 * @returns {Required<import("./platform.js").Platform>}
 */
export declare function wechatPlatform(wx: Pick<WechatMinigame.Wx, "connectSocket" | "encode" | "decode">, options?: Pick<WechatMinigame.ConnectSocketOption, "header">): Required<import("./platform.js").Platform>;
