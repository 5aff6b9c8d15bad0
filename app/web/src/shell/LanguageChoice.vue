<script setup lang="ts">
import { chooseLanguage, language, LANGUAGES } from '../wording/language'
</script>

<template>
  <div class="row">
    <button v-for="(name, code) in LANGUAGES" :key="code" class="chip" :lang="code" :aria-pressed="language === code" @click="chooseLanguage(code)">
      {{ name }}
    </button>
  </div>
</template>
