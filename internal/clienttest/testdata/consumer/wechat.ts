// A client for WeChat, which compiles with neither a browser's types nor Node's. The manual quotes it.

import { dial } from "minigame-client";
import { wechatPlatform } from "minigame-client/wechat";

export async function connect(ticket: string) {
  const platform = wechatPlatform(wx);
  const conn = await dial("wss://example.com/ws", { platform, credentials: platform.utf8.encode(ticket) });
  return conn;
}
