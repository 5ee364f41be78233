// Read once, so that the fake timers of an application's tests cannot stall the queue.
const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };

/** Lets timers, events and finalisers run, without the delay that browsers add to nested timers. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    if (setImmediate) return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}
