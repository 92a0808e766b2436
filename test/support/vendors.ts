import { anthropicSubject } from "./anthropic-subject.js";
import { bedrockSubject } from "./bedrock-subject.js";
import { cohereSubject } from "./cohere-subject.js";
import { geminiSubject } from "./gemini-subject.js";
import { openaiSubject, responsesSubject } from "./openai-subject.js";

export const VENDORS = [
  openaiSubject,
  responsesSubject,
  anthropicSubject,
  geminiSubject,
  bedrockSubject,
  cohereSubject,
];
