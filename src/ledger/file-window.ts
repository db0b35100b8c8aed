import { fstatSync, readSync } from "node:fs";

export interface ByteSource {
  size: number;
  /** Copies some of the bytes at `offset`, and says how many. */
  readInto(target: Buffer, offset: number): number;
}

export function plainSource(fd: number): ByteSource {
  return { size: fstatSync(fd).size, readInto: (target, offset) => readSync(fd, target, 0, target.length, offset) };
}

const viewOf = ({ buffer, byteOffset, length }: Buffer): DataView => new DataView(buffer, byteOffset, length);

/** Reads an open file through one reused buffer. Each read may overwrite what the last one returned. */
export class FileWindow {
  /** Fixed at opening, so that a reader ends even while another process appends. */
  readonly size: number;
  view: DataView;
  private readonly source: ByteSource;
  private bytes: Buffer;
  private start = 0;
  private filled = 0;

  constructor(source: ByteSource, capacity: number) {
    this.source = source;
    this.size = source.size;
    this.bytes = Buffer.allocUnsafe(Math.min(capacity, this.size));
    this.view = viewOf(this.bytes);
  }

  /** Brings a range of the file into `view` and says where it starts there; undefined if the file ends first. */
  locate(offset: number, length: number): number | undefined {
    if (offset < 0 || offset + length > this.size) return undefined;
    if (offset < this.start || offset + length > this.start + this.filled) this.moveTo(offset, length);
    return offset + length <= this.start + this.filled ? offset - this.start : undefined;
  }

  read(offset: number, length: number): Buffer | undefined {
    const at = this.locate(offset, length);
    return at === undefined ? undefined : this.bytes.subarray(at, at + length);
  }

  private moveTo(offset: number, length: number): void {
    if (length > this.bytes.length) {
      this.bytes = Buffer.allocUnsafe(length);
      this.view = viewOf(this.bytes);
    }
    this.start = offset;
    this.filled = 0;
    while (this.filled < length) {
      const count = this.source.readInto(this.bytes.subarray(this.filled), offset + this.filled);
      if (count === 0) return;
      this.filled += count;
    }
  }
}
