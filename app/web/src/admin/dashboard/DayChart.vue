<script setup lang="ts">
import { computed, ref } from 'vue'
import { fieldLabel } from '../../consoles/labels'
import { date } from '../../wording/formats'
import { t } from '../wording'
import { type Figures, type Measure, written } from './figures'

const HEIGHT = 100

const { measure, days } = defineProps<{ measure: Measure; total: Figures; days: { day: string; figures?: Figures }[] }>()
const bars = computed(() => days.map(({ day, figures }) => ({ day: date(`${day}T00:00`), value: figures?.[measure] })))
const peak = computed(() => Math.max(0, ...bars.value.map(({ value }) => value ?? 0)))
const heightOf = (value?: number | null) => (value ? Math.max(2, (HEIGHT * value) / peak.value) : 0)
const pointed = ref<(typeof bars.value)[number]>()
</script>

<template>
  <figure class="card" :class="measure">
    <figcaption>
      <span class="faint">{{ fieldLabel(measure) }}</span>
      <span class="row">
        <strong class="grow">{{ written(measure, total[measure]) }}</strong>
        <span v-if="pointed" class="faint">{{ pointed.day }} · {{ written(measure, pointed.value) }}</span>
        <span v-else-if="peak" class="faint">{{ t('peak', { value: written(measure, peak) }) }}</span>
      </span>
    </figcaption>
    <svg :viewBox="`0 0 ${bars.length} ${HEIGHT}`" preserveAspectRatio="none" role="img" :aria-label="t('chartOf', { measure: fieldLabel(measure) })" @pointerleave="pointed = undefined">
      <g v-for="(bar, index) in bars" :key="bar.day" @pointerenter="pointed = bar">
        <rect class="column" :x="index" width="1" :height="HEIGHT" />
        <rect :x="index + 0.15" :y="HEIGHT - heightOf(bar.value)" width="0.7" :height="heightOf(bar.value)" />
      </g>
    </svg>
    <div class="row faint axis"><span>{{ bars[0]?.day }}</span><span>{{ bars.at(-1)?.day }}</span></div>
  </figure>
</template>

<style scoped>
figure {
  margin: 0;
  fill: var(--cool);
}
.errors {
  fill: var(--bad);
}
.cache_hit_rate {
  fill: var(--good);
}
strong {
  font-size: 24px;
  font-weight: 600;
  line-height: 1.3;
}
svg {
  display: block;
  width: 100%;
  height: 76px;
  margin: 10px 0 4px;
  border-bottom: 1px solid var(--edge);
}
.column {
  fill: transparent;
}
g:hover .column {
  fill: var(--shelf);
}
.axis {
  justify-content: space-between;
  font-size: 11px;
}
@media (max-width: 760px) {
  figure {
    display: grid;
    align-content: space-between;
    padding: 12px;
  }
  figcaption .row {
    display: grid;
    gap: 0;
  }
  svg {
    height: 48px;
  }
  .axis {
    display: none;
  }
}
</style>
