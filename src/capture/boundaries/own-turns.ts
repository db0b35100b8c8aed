// Filters a session's events for one store, leaving out turns that worked in another repository or with Kedge off.
import { type SessionEvent, startsTurn } from "../../model/session-event.ts";
import { isOutside } from "../extract/outside-tools.ts";
import type { Boundary, Side } from "./boundary.ts";
import { foundAt, type Place, placesOf } from "./event-places.ts";

/** Where the current turn has been so far. It is kept between two reads, so it holds no path. */
export interface TurnPlaces extends Record<Place["act"], Side[]> {
  /** Where the session was at the prompt, and where it is now. */
  typed: Side | undefined;
  cwd: Side | undefined;
  /** The turn before worked in another repository, and the session has not moved since. */
  followsOther?: boolean;
  /** The turn has edited or been in a folder that is no project. This counts only if it did nothing in any project. */
  wentAside?: boolean;
  wasOff?: boolean;
}

export interface OwnTurns {
  events: SessionEvent[];
  places: TurnPlaces | undefined;
  /** How many of the turns that began were this project's in whole or part, off, or another repository's. */
  turns: { own: number; off: number; elsewhere: number };
}

/** A turn belongs where it edited, or else where it ran commands, or else where it looked, or else where it was. */
function sidesOf(turn: TurnPlaces, { startSide }: Boundary): Side[] {
  const { edited, ran, looked, cwd, typed, followsOther, wentAside } = turn;
  if (edited.length > 0) return edited;
  if (ran.length > 0) return ran;
  // A look at another repository is often for the sake of the session's own.
  if (looked.length > 0) return cwd && cwd === startSide ? [...looked, cwd] : looked;
  if (wentAside) return ["other"];
  return cwd ? (followsOther && cwd === typed ? [cwd, "other"] : [cwd]) : [];
}

/** The words of a turn that worked in two repositories may be about either, so it is `shared` and neither keeps them. */
export function verdictOn(turn: TurnPlaces, boundary: Boundary): "own" | "shared" | "elsewhere" | "off" {
  const sides = sidesOf(turn, boundary);
  if (turn.wasOff) return "off";
  return sides.includes("own") ? (sides.includes("other") ? "shared" : "own") : "elsewhere";
}

function nextTurn(last: TurnPlaces | undefined, typed: Side | undefined, boundary: Boundary): TurnPlaces {
  const followsOther = last !== undefined && last.cwd === typed && sidesOf(last, boundary).includes("other");
  return { edited: [], ran: [], looked: [], typed, cwd: typed, followsOther };
}

/** Adds the event's places to the turn, and gives their sides. */
function follow(turn: TurnPlaces, event: SessionEvent, boundary: Boundary): Side[] {
  if (event.type !== "excluded" && event.type !== "rewind") turn.wasOff ||= boundary.wasOff(event);
  if (event.type === "prompt" || event.type === "reply") turn.cwd = folderSide(event, boundary);
  const places = placesOf(event, boundary.start, boundary.userHome);
  const visited = [event.cwd, ...places.flatMap(({ act, paths, folder }) => (act === "edited" ? paths : folder))];
  turn.wentAside ||= visited.some((path) => path && boundary.isInPlainFolder(path));
  return places.flatMap((place) => {
    const sides = foundAt(place, boundary.sideOf);
    turn[place.act] = [...new Set([...turn[place.act], ...sides])];
    return sides;
  });
}

/** A folder that is in no repository, such as /tmp, leaves a session with the project that it began in. */
const folderSide = ({ cwd }: SessionEvent, { sideOf, startSide }: Boundary): Side | undefined =>
  (cwd ? sideOf(cwd) : undefined) ?? startSide;

/** What replaces an event that is left out. Outside text counts for the whole session, wherever it was read. */
function leftOut(event: SessionEvent): SessionEvent[] {
  const excluded: SessionEvent = { type: "excluded", isPrompt: startsTurn(event) };
  return isOutside(event, []) ? [{ type: "outside", tool: "shell" }, excluded] : [excluded];
}

/** One turn, or as much of it as has been read. `earlier` is the verdict on the part that was read before. */
function ownPart(events: SessionEvent[], turn: TurnPlaces, boundary: Boundary, earlier?: string): SessionEvent[] {
  const sides = events.map((event) => follow(turn, event, boundary));
  const verdict = verdictOn(turn, boundary);
  const keepsRules = turn.typed === "own" && boundary.startSide === "own";
  const kept = events.flatMap((event, index): SessionEvent | SessionEvent[] => {
    if (event.type === "read") return [];
    if (event.type === "outside" || event.type === "rewind" || event.type === "excluded") return event;
    if (verdict === "off" || sides[index]?.includes("other")) return leftOut(event);
    if (verdict === "shared" && event.type === "prompt")
      return keepsRules ? { ...event, isRulesOnly: true } : { ...event, text: "" };
    if (verdict !== "own" && !sides[index]?.includes("own")) return leftOut(event);
    if (event.type !== "command" || boundary.startSide === "own") return event;
    return { ...event, command: { ...event.command, cwd: event.command.cwd ?? boundary.start } };
  });
  const wasKept = earlier === "own" || earlier === "shared";
  // The prompt was left out when it was read, and the turn has since come here.
  if (earlier === "elsewhere" && verdict === "own") return [{ type: "prompt", text: "", at: events[0]?.at }, ...kept];
  if (verdict !== "elsewhere" || !(wasKept || (boundary.isLive && turn.typed === "own"))) return kept;
  const undone = events.flatMap((event) => (event.type === "prompt" ? { text: event.text, at: event.at } : []));
  if (!wasKept && undone.length === 0) return kept;
  const takeBack: SessionEvent = { type: "rewind", undone, isElsewhere: true };
  return wasKept ? [takeBack, ...kept] : [...kept, takeBack];
}

/** `last` is what the read before this one gave as `places`. */
export function ownTurns(recorded: SessionEvent[], last: TurnPlaces | undefined, boundary: Boundary): OwnTurns {
  const result: OwnTurns = { events: [], places: last, turns: { own: 0, off: 0, elsewhere: 0 } };
  const starts = recorded.flatMap((event, index) => (index === 0 || startsTurn(event) ? index : []));
  for (const [index, from] of starts.entries()) {
    const events = recorded.slice(from, starts[index + 1]);
    const [first] = events as [SessionEvent];
    const going = startsTurn(first) ? undefined : result.places;
    const turn = going ?? nextTurn(result.places, folderSide(first, boundary), boundary);
    const own = ownPart(events, turn, boundary, going && verdictOn(going, boundary));
    result.events = result.events.concat(own);
    result.places = turn;
    const verdict = verdictOn(turn, boundary);
    const isHere = verdict === "shared" || (verdict !== "off" && turn.ran.includes("own"));
    if (isHere || verdict === "own") result.turns.own++;
    else if (!going) result.turns[verdict]++;
  }
  return result;
}
