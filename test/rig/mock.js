// A scripted model server. Speaks Anthropic Messages, OpenAI Responses,
// OpenAI Chat Completions and Gemini generateContent, on 127.0.0.1 only.

import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const newId = (prefix) => `${prefix}_${randomBytes(8).toString("hex")}`;

function sendJson(res, value, status = 200) {
  res.writeHead(status, { "content-type": "application/json" });
  res.end(JSON.stringify(value));
}

function sendEvents(res, events) {
  res.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    if (event.type) res.write(`event: ${event.type}\n`);
    res.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  res.end();
}

// Each wire renders one reply: { text?, call?: { id, name, input, namespace? }, tokens }.
// A string `input` is a free-form (custom) tool call, which only Responses has.
const wires = {
  anthropic(res, { text, call, tokens }, body) {
    const content = [];
    if (text) content.push({ type: "text", text });
    if (call) content.push({ type: "tool_use", id: call.id, name: call.name, input: call.input });
    const stop_reason = call ? "tool_use" : "end_turn";
    const usage = { input_tokens: tokens, output_tokens: 20 };
    const message = {
      id: newId("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      stop_sequence: null,
      usage,
    };
    if (!body.stream) return sendJson(res, { ...message, content, stop_reason });
    sendEvents(res, [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      ...content.flatMap((block, index) => {
        const [empty, delta] =
          block.type === "text"
            ? [{ text: "" }, { type: "text_delta", text: block.text }]
            : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
        return [
          { type: "content_block_start", index, content_block: { ...block, ...empty } },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
      { type: "message_stop" },
    ]);
  },

  responses(res, { text, call, tokens }) {
    const items = [];
    if (text) {
      const phase = call ? "commentary" : "final_answer";
      items.push({
        type: "message",
        id: newId("msg"),
        role: "assistant",
        phase,
        content: [{ type: "output_text", text }],
      });
    }
    if (call) {
      const base = { call_id: call.id, name: call.name, namespace: call.namespace };
      items.push(
        typeof call.input === "string"
          ? { type: "custom_tool_call", id: newId("ctc"), ...base, input: call.input }
          : { type: "function_call", id: newId("fc"), ...base, arguments: JSON.stringify(call.input) },
      );
    }
    const id = newId("resp");
    const usage = { input_tokens: tokens, output_tokens: 20, total_tokens: tokens + 20 };
    sendEvents(res, [
      { type: "response.created", response: { id } },
      ...items.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
      { type: "response.completed", response: { id, usage } },
    ]);
  },

  chat(res, { text, call, tokens }, body) {
    const delta = { role: "assistant", content: text ?? "" };
    if (call) {
      const fn = { name: call.name, arguments: JSON.stringify(call.input) };
      delta.tool_calls = [{ index: 0, id: call.id, type: "function", function: fn }];
    }
    const base = { id: newId("chatcmpl"), object: "chat.completion.chunk", created: 0, model: body.model };
    const usage = { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 };
    sendEvents(res, [
      { ...base, choices: [{ index: 0, delta }] },
      { ...base, choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }], usage },
      "[DONE]",
    ]);
  },

  gemini(res, { text, call, tokens }, _body, path) {
    const parts = [];
    if (text) parts.push({ text });
    if (call) parts.push({ functionCall: { id: call.id, name: call.name, args: call.input } });
    const chunk = {
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 20, totalTokenCount: tokens + 20 },
    };
    if (path.includes("streamGenerateContent")) sendEvents(res, [chunk]);
    else sendJson(res, chunk);
  },
};

function wireFor(path) {
  if (path.endsWith("/messages")) return wires.anthropic;
  if (path.endsWith("/responses")) return wires.responses;
  if (path.endsWith("/chat/completions")) return wires.chat;
  if (/:(streamG|g)enerateContent$/.test(path)) return wires.gemini;
}

/**
 * Start the server. `reply(body)` decides each answer. Every request is saved
 * as <requestsDir>/NNN.json: { method, url, body }.
 */
export async function startMock({ requestsDir, reply }) {
  mkdirSync(requestsDir, { recursive: true });
  let count = readdirSync(requestsDir).length;
  const server = createServer(async (req, res) => {
    try {
      const chunks = [];
      for await (const chunk of req) chunks.push(chunk);
      let raw = Buffer.concat(chunks);
      if (req.headers["content-encoding"] === "gzip") raw = gunzipSync(raw);
      const body = raw.length ? JSON.parse(raw) : null;
      const file = join(requestsDir, `${String(++count).padStart(3, "0")}.json`);
      writeFileSync(file, JSON.stringify({ method: req.method, url: req.url, body }, null, 1));

      const path = req.url.split("?")[0];
      if (/count_?tokens$/i.test(path)) return sendJson(res, { input_tokens: 100, totalTokens: 100 });
      const wire = body && wireFor(path);
      if (!wire) return sendJson(res, { error: { message: "not scripted" } }, 404);
      const answer = { tokens: 1000, ...reply(body) };
      if (answer.status) {
        const error = { type: "invalid_request_error", code: answer.status, message: "Scripted API error" };
        return sendJson(res, { type: "error", error }, answer.status);
      }
      wire(res, answer, body, path);
    } catch (error) {
      console.error(`mock: ${error.message}`);
      sendJson(res, { error: { message: error.message } }, 400);
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
