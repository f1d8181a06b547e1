/** A one-voice synthesiser. */

let context: AudioContext | undefined;

/** Browsers start sound only after a gesture, so it is set up on first use. */
export function audio(): AudioContext {
  context ??= new AudioContext({ latencyHint: "interactive" });
  if (context.state === "suspended") void context.resume();
  return context;
}

export interface Voice {
  wave?: OscillatorType;
  seconds?: number;
  volume?: number;
  /** Semitones to slide by. */
  slide?: number;
}

/** Plays a MIDI pitch, at a time on the audio clock or else now. */
export function tone(pitch: number, voice: Voice = {}, at = audio().currentTime): void {
  const { wave = "sine", seconds = 0.12, volume = 0.12, slide = 0 } = voice;
  const hertz = (midi: number) => 440 * 2 ** ((midi - 69) / 12);
  const oscillator = new OscillatorNode(audio(), { type: wave });
  const gain = new GainNode(audio());
  oscillator.frequency
    .setValueAtTime(hertz(pitch), at)
    .exponentialRampToValueAtTime(hertz(pitch + slide), at + seconds);
  gain.gain.setValueAtTime(volume, at).exponentialRampToValueAtTime(0.001, at + seconds);
  oscillator.connect(gain).connect(audio().destination);
  oscillator.start(at);
  oscillator.stop(at + seconds);
}

export function jingle(...pitches: number[]): void {
  for (const [step, pitch] of pitches.entries()) {
    tone(pitch, { wave: "triangle", seconds: 0.25 }, audio().currentTime + 0.08 * step);
  }
}
