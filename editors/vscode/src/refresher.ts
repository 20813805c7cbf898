// Decides when a view reloads: only while it is visible, once at a time, and after changes pause.

const SHORTEST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 5000;

export class Refresher {
  private isStale = true;
  private isVisible = false;
  private isLoading = false;
  private pause = SHORTEST_PAUSE_MS;
  private timer: NodeJS.Timeout | undefined;

  /** `load` deals with its own errors. */
  constructor(private readonly load: () => Promise<void>) {}

  setVisible(isVisible: boolean): void {
    this.isVisible = isVisible;
    this.schedule(0);
  }

  invalidate(): void {
    this.isStale = true;
    this.schedule(this.pause);
  }

  dispose(): void {
    this.setVisible(false);
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    if (this.isStale && this.isVisible && !this.isLoading) {
      this.timer = setTimeout(() => void this.run(), delay);
    }
  }

  private async run(): Promise<void> {
    const started = Date.now();
    this.isStale = false;
    this.isLoading = true;
    await this.load();
    this.isLoading = false;
    // A project that is slow to list is listed less often.
    this.pause = Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, 2 * (Date.now() - started)));
    this.schedule(this.pause);
  }
}
